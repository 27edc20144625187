"""The dashboard and the exports."""
