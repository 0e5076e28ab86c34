"""Finding secrets. `names` judges a name, `values` a value's looks and its end, and `finder` weighs them."""
