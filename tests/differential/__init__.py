"""Compares vfjit's C++ front end with the system's compiler, on random programs whose meaning C++17 fixes."""
