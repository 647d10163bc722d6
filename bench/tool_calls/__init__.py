"""Tool calling on public data: BFCL, NL2Bash and intent utterances."""
