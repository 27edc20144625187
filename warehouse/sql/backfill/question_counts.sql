SELECT count(*) AS citations, count(DISTINCT url) AS urls FROM questions;
