"""Graph files: GraphDefs and MetaGraphs, and the tools that freeze them."""
