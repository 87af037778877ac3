"""The values of expressions, and the scopes in which they are evaluated."""
