"""Numba's compiler, less the work that kernels do not need. It halves the wait of a first run."""

from typing import Any

from numba import types
from numba.core import compiler, compiler_machinery, ir, registry, typed_passes

_VIEWING = {"getattr", "exhaust_iter", "build_tuple", "getiter", "iternext", "pair_first", "phi", "cast"}
_COPYING_IN_PLACE = {"sort", "argsort", "median"}


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _Borrow(compiler_machinery.FunctionPass):
    """A kernel that only looks at its caller's arrays needs no reference counts, which are most of its code."""

    _name = "prsolve_borrow"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        def counted(kind: Any) -> bool:
            return bool(state.targetctx.data_model_manager[kind].contains_nrt_meminfo())

        def may_allocate(step: Any) -> bool:
            if isinstance(step, ir.SetItem | ir.StaticSetItem):
                return counted(state.typemap[step.value.name])
            if not (isinstance(step, ir.Assign) and isinstance(value := step.value, ir.Expr)):
                return False
            if value.op in ("getitem", "static_getitem"):
                position = value.index if value.op == "getitem" else value.index_var
                return position is not None and counted(state.typemap[position.name])
            if value.op == "getattr":
                return value.attr in _COPYING_IN_PLACE
            return value.op not in _VIEWING and counted(state.typemap[step.target.name])

        steps = (step for block in state.func_ir.blocks.values() for step in block.body)
        if not counted(state.return_type) and not any(map(may_allocate, steps)):
            state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        return False


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        self.state.library = self.state.targetctx.codegen().create_library(self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Borrow, typed_passes.NoPythonSupportedFeatureValidation)
        passes.finalize()
        return [passes]


class _CalleeCompiler(_Compiler):
    """It stops at LLVM's input, since each caller optimises its callees again and makes their machine code."""

    def define_pipelines(self) -> list[Any]:
        pipelines, library = super().define_pipelines(), self.state.library
        self.state.flags.no_compile = True
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        return pipelines


class _Callee(registry.CPUDispatcher):
    """Literals and narrow integers get no compilation of their own."""

    def add_overload(self, result: Any) -> None:
        """With no machine code, any object serves as the name by which callers find the function."""
        result = self.overloads[tuple(result.signature.args)] = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        kinds = map(types.unliteral, arguments)
        widened = [types.int64 if kind in types.signed_domain else kind for kind in kinds]
        return super().get_call_template(widened, keywords)


class Kernel(registry.CPUDispatcher):
    """What Python calls. Other kernels call its twin, which has no wrapper and no cache entry."""

    def __init__(self, function: Any, options: dict[str, object]) -> None:
        super().__init__(function, targetoptions={"nogil": True, **options}, pipeline_class=_Compiler)
        inner = {"no_cpython_wrapper": True, **options}
        self._twin = _Callee(function, targetoptions=inner, pipeline_class=_CalleeCompiler)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._twin)
