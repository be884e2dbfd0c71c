"""What the wearer tells a session about voices and names, and what they are told of them."""
