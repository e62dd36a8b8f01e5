"""A simulated reviewer teaches house style to the product's own memory. It works on copies, in memory."""
