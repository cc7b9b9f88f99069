"""What is built on top of mining: profile, compare, demo, the script and the macros."""
