"""CSV files, sheets, Parquet files and DataFrames as one `Table`."""
