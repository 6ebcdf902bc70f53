"""The steps by which `corpus/generations.py` turns a store into draws."""
