-- The citations whose page we once read, and a re-check found gone. It reads the temporary table `pairs`.
INSERT INTO items BY NAME
SELECT sample, citation_id AS item_id, citation_id, 'link_rot' AS list, day, pairs.site, gone_as AS outcome, labels
FROM pairs JOIN citations USING (sample, citation_id) LEFT JOIN labelled USING (citation_id)
WHERE gone_as IS NOT NULL;
