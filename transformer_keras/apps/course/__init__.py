"""What only the notebooks need: their pictures, and the exercises' checks."""
