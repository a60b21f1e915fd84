"""Protocol buffers. Importing these modules loads protobuf, so only functions import them."""
