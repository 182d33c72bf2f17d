"""Where the pairs come from: a teacher makes them, or the user gives them."""
