SELECT EXISTS (FROM all_judgements WHERE purpose = 'backfill') AS has_captures;
