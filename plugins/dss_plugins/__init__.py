"""The plugins that come with dss. They use only what `dss.plugin` offers to anyone."""
