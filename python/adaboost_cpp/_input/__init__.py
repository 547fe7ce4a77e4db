"""From the tables that people have to the matrices that the core reads."""
