"""Every option, declared once. Importing this loads no NumPy."""
