"""SavedModels: a MetaGraph with its variables, assets and signatures."""
