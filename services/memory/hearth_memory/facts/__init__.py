"""Facts: sentences of the owner's that are worth keeping, filed and compared by the `fast` role."""
