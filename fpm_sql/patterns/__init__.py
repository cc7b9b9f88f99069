"""What is made of the frequent itemsets, whichever miner found them."""
