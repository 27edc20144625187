"""The support check: do the cited pages back the sentence that cites them?"""
