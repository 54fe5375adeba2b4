"""The plugin API. Its modules `loaders`, `algorithms` and `exporters` hold what each kind of plugin builds on."""

import pluggy

hookimpl = pluggy.HookimplMarker("dss")
