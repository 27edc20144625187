-- Whatever one borrower of an instance defines goes here, and is dropped before the next.
ATTACH ':memory:' AS scratch;
USE scratch;
