using VL.Core.CompilerServices;
using VL.Heddle.Factory;

[assembly: AssemblyInitializer(typeof(VL.Heddle.Startup))]
[assembly: ImportAsIs(Namespace = "VL.Heddle.Nodes", Category = "Heddle")]

namespace VL.Heddle;

public sealed class Startup : AssemblyInitializer<Startup>
{
    public override void Configure(AppHost appHost) => appHost.RegisterNodeFactory("VL.Heddle.Blocks", BlockFactory.Shipped);
}
