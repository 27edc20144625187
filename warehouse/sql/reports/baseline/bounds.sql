-- The 95% interval that a share would have in so many independent trials.
SELECT
    wilson($share::DOUBLE, $trials::DOUBLE, -1.959963984540054::DOUBLE) AS low,
    wilson($share::DOUBLE, $trials::DOUBLE, 1.959963984540054::DOUBLE) AS high;
