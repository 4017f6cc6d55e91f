"""Labels and scores to confusion, ROC, PR and medical statistics. Every formula for two classes lives here."""
