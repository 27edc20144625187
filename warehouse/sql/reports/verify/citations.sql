SELECT url, quote, day FROM citations;
