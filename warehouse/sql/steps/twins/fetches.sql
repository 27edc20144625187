SELECT * FROM fetches WHERE fetch_id IN (SELECT unnest($fetch_ids::VARCHAR[]));
