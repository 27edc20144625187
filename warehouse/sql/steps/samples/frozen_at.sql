SELECT frozen_at FROM samples WHERE sample = $sample;
