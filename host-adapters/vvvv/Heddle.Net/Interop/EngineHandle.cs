using Microsoft.Win32.SafeHandles;

namespace Heddle.Interop;

internal sealed class EngineHandle() : SafeHandleZeroOrMinusOneIsInvalid(true)
{
    protected override bool ReleaseHandle() => Native.heddle_engine_destroy(handle) == Status.Ok;
}
