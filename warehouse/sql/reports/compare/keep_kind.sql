DELETE FROM sides WHERE kind <> $kind;
