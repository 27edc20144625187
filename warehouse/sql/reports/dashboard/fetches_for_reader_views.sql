FROM fetches ANTI JOIN erased_fetches USING (fetch_id) WHERE list_contains($fetch_ids::VARCHAR[], fetch_id);
