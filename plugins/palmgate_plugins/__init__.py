"""The built-in plugins. They use only the contracts that any outside plugin can use."""
