namespace Heddle;

public enum Status { Ok, Failed, InvalidArgument, NotFound, Busy, NoDevice, DeviceLost, OutOfMemory, Unsupported, IOError }

public enum Severity { None, Debug, Note, Warning, Error }

/// <summary>How a commit reached the running graph, cheapest first.</summary>
[Flags]
public enum Levels { None = 0, Hot = 1, Warm = 2, Recapture = 4, Code = 8, Cold = 16 }

[Flags]
public enum Events { None = 0, Diagnostics = 1, Plan = 2, CodeChanged = 4, PortsChanged = 8, PatchChanged = 16 }

[Flags]
public enum Watched { None = 0, Code = 1, Patch = 2 }

[Flags]
public enum EngineModes { None = 0, NoFusion = 1, NoReuse = 2, NoShippedPlugins = 4, StepByStep = 8, GuardBands = 16 }

public enum Profiling { Off, Frames, Steps, Buffers }
