"""The plugin API. `dss.plugin.loaders` and `dss.plugin.algorithms` hold what each kind of plugin builds on."""

import pluggy

hookimpl = pluggy.HookimplMarker("dss")
