"""Users' own linear and integer programs, from files and from modelling libraries."""
