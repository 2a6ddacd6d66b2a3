using System.Runtime.InteropServices;

namespace Heddle;

/// <summary>Asks DXGI which adapter a device is on, with no wrapper library.</summary>
public static unsafe class Direct3D11
{
    // Places in the method tables of IDXGIDevice and IDXGIAdapter, and in DXGI_ADAPTER_DESC.
    private const int GetAdapter = 7, GetDesc = 8, DescriptionSize = 304, LuidOffset = 296;

    /// <summary>"cuda:N" for the adapter of an ID3D11Device.</summary>
    public static string CudaDeviceOf(nint device) => Engine.FindDevice(LuidOf(device));

    public static byte[] LuidOf(nint device)
    {
        if (device == 0) throw HeddleException.Invalid("there is no Direct3D 11 device");
        var dxgiDeviceId = new Guid("54ec77fa-1377-44e6-8c32-88fd5f44c84c");
        nint dxgiDevice = 0, adapter = 0;
        try
        {
            byte* description = stackalloc byte[DescriptionSize];
            bool found = Marshal.QueryInterface(device, ref dxgiDeviceId, out dxgiDevice) >= 0
                && Call(dxgiDevice, GetAdapter, &adapter) && Call(adapter, GetDesc, description);
            if (!found) throw new HeddleException(Status.NoDevice, "DXGI does not say which adapter the renderer is on");
            return new ReadOnlySpan<byte>(description + LuidOffset, 8).ToArray();
        }
        finally
        {
            if (adapter != 0) Marshal.Release(adapter);
            if (dxgiDevice != 0) Marshal.Release(dxgiDevice);
        }
    }

    private static bool Call(nint self, int method, void* result) =>
        ((delegate* unmanaged[Stdcall]<nint, void*, int>)(*(void***)self)[method])(self, result) >= 0;
}
