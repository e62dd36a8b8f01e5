"""Reading a vocabulary's file: SKOS in any RDF syntax, or a table."""
