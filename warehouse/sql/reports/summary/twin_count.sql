SELECT count(found_at) AS twins FROM judgements WHERE kind = $kind AND verdict = 'not_on_page';
