using System.Text.Json;
using Stride.Core.Mathematics;
using VL.Lib.Collections;
using static VL.Core.NodeBuilding;

namespace VL.Heddle.Factory;

/// <summary>A pin of one node.</summary>
internal sealed record LivePin(IVLPin Pin, Func<Argument> Read, IDisposable? Owned = null);

/// <summary>A pin of a node type, and the port or setting that it feeds.</summary>
internal sealed record InputPin(string Port, string Help, Type Type, object? Default, Func<NodeInstanceBuildContext, LivePin> Make)
{
    public string Name { get; init; } = Names.OfPin(Port);
    public bool IsSetting { get; init; }
    /// <summary>Whether it stands for the same port as the pin before it.</summary>
    public bool Overrides { get; init; }
}

/// <summary>Chooses vvvv's own types for a block type's ports and settings.</summary>
internal static class InputPins
{
    private static readonly PortInfo[] OpenPorts =
        [.. "abcdef".Select(letter => new PortInfo($"{letter}", $"The code reads it as {letter}.", Optional: true))];

    public static IEnumerable<InputPin> Of(BlockType type)
    {
        foreach (PortInfo port in type.Inputs.Concat(type.OpenInputs ? OpenPorts : []).DistinctBy(port => port.Name))
        {
            InputPin signal = Plain<Signal?>(port.Name, port.Help, null, Argument.Of);
            InputPin? value = ValueOf(port);
            if (value is not null) yield return value;
            yield return value is null ? signal : signal with { Name = $"{signal.Name} Signal", Overrides = true };
        }
        // A node's outputs are fixed, so the setting that would rename them is not offered.
        foreach (SettingInfo setting in type.Settings.Where(setting => type.Outputs.Count > 0 || setting.Name != "outputs"))
            yield return OfSetting(setting) with { IsSetting = true };
    }

    private static InputPin? ValueOf(PortInfo port) => port.Takes == "shape" ? Extents(port) : port.Default switch
    {
        { ValueKind: JsonValueKind.True or JsonValueKind.False } flag => Plain(port.Name, port.Help, flag.GetBoolean(), Argument.Of),
        { ValueKind: JsonValueKind.Number } number when port.Type[0] is 'i' or 'u' && number.TryGetInt32(out int whole) =>
            Plain(port.Name, port.Help, whole, Argument.Of),
        { ValueKind: JsonValueKind.Number } number => Plain(port.Name, port.Help, number.GetSingle(), Argument.Of),
        { ValueKind: JsonValueKind.Array } list when port.Takes == "value" && list.EnumerateArray().All(lane => lane.ValueKind == JsonValueKind.Number) =>
            list.Deserialize<float[]>() switch
            {
                [var x, var y] => Knob(port, new Vector2(x, y)),
                [var x, var y, var z] => Knob(port, new Vector3(x, y, z)),
                [var x, var y, var z, var w] => Knob(port, new Vector4(x, y, z, w)),
                _ => null,
            },
        _ => null,
    };

    private static InputPin OfSetting(SettingInfo setting)
    {
        string help = setting.Choices is null ? setting.Help : $"{setting.Help} One of: {string.Join(", ", setting.Choices)}.";
        return (setting.Kind, setting.Default) switch
        {
            ("bool", { } flag) => Plain(setting.Name, help, flag.GetBoolean(), Argument.Of),
            ("integer", { } number) when number.TryGetInt32(out int whole) => Plain(setting.Name, help, whole, Argument.Of),
            ("number", { } number) => Plain(setting.Name, help, number.GetSingle(), Argument.Of),
            ("text" or "code" or "type", var text) => Plain<string?>(setting.Name, help, text?.ToString() ?? "", Argument.Of),
            // Only text can also be empty, which leaves the setting out.
            (_, var json) => Plain<string?>(setting.Name, $"{help} Written as JSON.", json?.GetRawText() ?? "", Argument.OfJson),
        };
    }

    private static InputPin Plain<T>(string port, string help, T fallback, Func<T?, Argument> convert) => new(port, help, typeof(T), fallback, instance =>
    {
        IVLPin<T> pin = instance.Input(fallback);
        return new(pin, () => convert(pin.Value));
    });

    private static InputPin Knob<T>(PortInfo port, T fallback) where T : unmanaged => new(port.Name, port.Help, typeof(T), fallback, instance =>
    {
        IVLPin<T> pin = instance.Input(fallback);
        var knob = new NodeLink<KnobNode<T>>(instance.NodeContext, port.Name);
        return new(pin, () => Argument.Of(knob.Evaluate().Set(pin.Value)), knob);
    });

    private static InputPin Extents(PortInfo port) => new(port.Name, port.Help, typeof(Spread<int>), Spread<int>.Empty, instance =>
    {
        IVLPin<Spread<int>> pin = instance.Input(Spread<int>.Empty);
        Spread<int>? seen = null;
        Argument argument = default;
        return new(pin, () =>
        {
            if (!ReferenceEquals(seen, pin.Value))
                argument = (seen = pin.Value) is { Count: > 0 } extents ? Argument.OfJson(JsonSerializer.Serialize(extents.ToArray())) : default;
            return argument;
        });
    });
}
