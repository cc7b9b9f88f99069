"""A finished result, and every form in which it can be shown or stored."""
