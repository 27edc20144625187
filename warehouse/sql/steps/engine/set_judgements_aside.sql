ALTER VIEW judgements RENAME TO bare_judgements;
