"""What the store holds, and who may see it. Each function is part of one transaction."""
