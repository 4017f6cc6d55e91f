"""NumPy versions of the compiled kernels. They define what each kernel returns, and run where none was built."""
