"""From a page and a quote to a finding."""
