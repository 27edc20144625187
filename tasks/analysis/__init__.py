"""Works out figures from the store: rates, drift, comparisons and summaries."""
