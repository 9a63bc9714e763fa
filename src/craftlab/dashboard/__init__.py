"""Web pages over the files that the other packages write. It changes none of them."""
