"""What a message asks for, worked out by code. It picks the tools that join, and leads a small model."""
