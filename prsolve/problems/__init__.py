"""One package per problem family."""
