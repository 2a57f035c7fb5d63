"""`fetch.media`: downloading the pictures and documents that pages link to."""
