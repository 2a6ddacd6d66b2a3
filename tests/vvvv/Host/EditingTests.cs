using Stride.Core.Mathematics;

namespace Heddle.Tests;

internal static class EditingTests
{
    private static readonly Spread<float> OneTwoThree = Spread.Create(1f, 2, 3);

    public static void NodesAreCreatedLinkedRelinkedAndDeleted()
    {
        using var app = new App();
        Upload<float> upload = new(app.At("upload"));
        Value<float> gain = new(app.At("gain"));
        Block mul = app.Place("Math.Mul", "mul"), add = app.Place("Math.Add", "add");
        Probe<float> probe = new(app);
        app.Settle(() => probe.Show(mul.Of(upload.Update(OneTwoThree), gain.Update(2))));
        Items(probe.Data, 2, 4, 6);
        Equal(probe.Frame, 0);

        app.Frames(1, () => probe.Show(mul.Of(upload.Update(OneTwoThree), gain.Update(10))));
        Equal(app.Patch.LastCommit.Levels, Levels.Hot);
        app.Frames(1, () => probe.Show(mul.Of(upload.Update(OneTwoThree), gain.Update(10))));
        Equal(app.Patch.LastCommit.Levels, Levels.None);
        Items(probe.Data, 10, 20, 30);

        mul.Dispose();
        app.Settle(() => probe.Show(add.Of(upload.Update(Spread.Create(5f, 6)), gain.Update(10))));
        Items(probe.Data, 15, 16);
        That(!app.Patch.Engine!.SaveText().Contains("math.mul"));

        foreach (IDisposable node in new IDisposable[] { upload, gain, add, probe }) node.Dispose();
        app.Frames(1, () => { });
        Equal(app.Patch.Engine.ReportPlan().GetProperty("blocks").GetArrayLength(), 0);
        Equal(app.AllMessages, "");
    }

    public static void AFaultShowsOnItsNodeWhileTheLastGoodPatchRuns()
    {
        using var app = new App();
        Upload<float> upload = new(app.At("upload"));
        Block expression = app.Place("Math.Expr", "expression");
        Probe<float> probe = new(app);
        void Run(string code, Spread<float> data) => app.Settle(() => probe.Show(expression.Set("Code", code).Set("A", upload.Update(data)).Update()));
        Run("a * a", OneTwoThree);
        Items(probe.Data, 1, 4, 9);

        Run("a * nothing", OneTwoThree);
        Run("a * nothing", Spread.Create(2f, 3, 4));
        Mentions(app.MessagesOn("expression"), "Error on expression: Code, line 1");
        Equal(app.AllMessages, app.MessagesOn("expression"));
        Items(probe.Data, 4, 9, 16);

        Run("a + 1", OneTwoThree);
        Items(probe.Data, 2, 3, 4);
        Equal(app.AllMessages, "");
    }

    public static void AnUnfinishedNodeStopsNothingElse()
    {
        using var app = new App();
        Upload<float> upload = new(app.At("upload"));
        Block add = app.Place("Math.Add", "add"), sum = app.Place("Array.Sum", "sum");
        Probe<float> probe = new(app), waiting = new(app, "waiting");
        app.Settle(() =>
        {
            Signal data = upload.Update(OneTwoThree)!;
            waiting.Show(add.Of(data, null));
            probe.Show(sum.Of(data));
        });
        Items(probe.Data, 6);
        Equal(waiting.Frame, -1);
        Equal(app.AllMessages, "Warning on add: nothing is given for \"b\"");
    }

    public static void AFaultThatFeedsNoOutputStopsNothingElse()
    {
        using var app = new App();
        Upload<float> upload = new(app.At("upload"));
        Block range = app.Place("Array.Arange", "range"), sum = app.Place("Array.Sum", "sum");
        Probe<float> probe = new(app);
        void Nodes()
        {
            range.Update();
            probe.Show(sum.Of(upload.Update(OneTwoThree)));
        }
        app.Settle(Nodes);
        Items(probe.Data, 6);
        Mentions(app.MessagesOn("range"), "Error on range: Stop");
        range.Set("Shape", Spread.Create(4));
        app.Settle(Nodes);
        Equal(app.AllMessages, "");
    }

    public static void PinsTakeNumbersShapesAndSettings()
    {
        using var app = new App();
        Block range = app.Place("Array.Arange", "range"), sum = app.Place("Array.Sum", "sum");
        Value<float> start = new(app.At("start"));
        Probe<float> probe = new(app);
        range.Set("Shape", Spread.Create(2, 2)).Set("Step", 0.5f);
        void Nodes() => probe.Show(sum.Of(range.Update()));
        sum.Set("Axis", "1");
        app.Settle(Nodes);
        Items(probe.Data, 0.5f, 2.5f);

        range.Set("Step", 2f);
        app.Frames(1, Nodes);
        Equal(app.Patch.LastCommit.Levels, Levels.Hot);
        range.Set("Start Signal", start.Update(100));
        app.Settle(Nodes);
        Items(probe.Data, 202, 210);

        sum.Set("Axis", "[1,");
        app.Settle(Nodes);
        Mentions(app.MessagesOn("sum"), "is not JSON");
        Items(probe.Data, 202, 210);
    }

    public static void UploadsTakeVectorsAndChangingCounts()
    {
        using var app = new App();
        Upload<Vector3> upload = new(app.At("upload"));
        Value<Vector3> shift = new(app.At("shift"));
        Block add = app.Place("Math.Add", "add");
        Probe<Vector3> probe = new(app);
        Probe<int> wrong = new(app, "wrong");
        void Run(params Vector3[] points) => app.Settle(() =>
        {
            Signal moved = add.Of(upload.Update(Spread.Create(points), capacity: 2), shift.Update(new(1, 2, 3)));
            probe.Show(moved);
            wrong.Show(moved);
        });
        Run(new Vector3(1, 1, 1), new Vector3(2, 2, 2));
        Items(probe.Data, new(2, 3, 4), new(3, 4, 5));
        Run(new Vector3(0, 0, 0));
        Items(probe.Data, new Vector3(1, 2, 3));
        Mentions(app.MessagesOn("wrong"), "cannot be read as i32");
        Run(new Vector3[3]);
        Mentions(app.MessagesOn("upload"), "up to 2 rows");
        app.Frames(1, () => upload.Update(Spread<Vector3>.Empty, Spread.Create(2, 2)));
        Mentions(app.MessagesOn("upload"), "holds 4 elements, and there are 0");
    }

    public static void TheClockIsTheHosts()
    {
        using var app = new App();
        Block clock = app.Place("Time.Clock", "clock");
        Probe<double> probe = new(app);
        app.Frames(5, () => probe.Show(clock.Update("Seconds")));
        Items(probe.Data, 0.75);
    }

    public static void TooltipsGiveShapesAndTimes()
    {
        using var app = new App { Profile = true };
        Upload<float> upload = new(app.At("upload"));
        Block sin = app.Place("Math.Sin", "sin");
        Probe<float> probe = new(app);
        Signal? result = null;
        app.Settle(() => probe.Show(result = sin.Of(upload.Update(Spread.Create(new float[6]), Spread.Create(2, 3)))));
        Mentions(result!.ToString(), "f32 [2, 3], ");
        Mentions(result.ToString(), " ms");
    }

    public static void ASavedPatchRunsAlone()
    {
        using var folder = new Folder();
        using var app = new App();
        Upload<float> upload = new(app.At("upload"));
        Value<float> gain = new(app.At("gain"));
        Block mul = app.Place("Math.Mul", "mul");
        Probe<float> probe = new(app);
        SavePatch save = new(app.At("save"));
        app.Settle(() => probe.Show(mul.Of(upload.Update(OneTwoThree), gain.Update((float)app.Time.Seconds))));
        save.Update(new(folder["missing/saved.json"]), save: true);
        Mentions(app.MessagesOn("save"), "cannot write");
        save.Update(new(folder["saved.json"]), save: true);
        Equal(app.AllMessages, "");

        using var engine = new Engine(new() { Device = Program.Device });
        engine.LoadFile(folder["saved.json"]);
        That(engine.TryUpload<float>("upload_1", [4, 8, 12]) && engine.Wait(engine.Commit()).Status == Status.Ok && engine.TryLaunch());
        Items(engine.Read<float>("readback_1"), 1, 2, 3);
    }

    [Planning]
    public static void TheEngineNodeSaysWhatIsWrongWithIt()
    {
        using var app = new App { Device = "abacus" };
        app.Frames(1, () => { });
        Mentions(app.MessagesOn("engine"), "abacus");
        app.Device = "none";
        using EngineNode second = new(app.At("second"));
        app.Frames(1, () => second.Update(out _, out _));
        Equal(app.MessagesOn("engine"), "");
        Mentions(app.MessagesOn("second"), "another Engine node");
    }

    public static void ASteadyFrameMakesNoGarbage()
    {
        using var catalog = new Catalog();
        using var patch = new LivePatch { Device = Program.Device, Lockstep = true };
        BlockType add = catalog["math.add"];
        Lease<UploadNode<float>> upload = new(patch, "upload");
        Lease<KnobNode<int>> knob = new(patch, "knob");
        Lease<BlockNode> inner = new(patch, "inner");
        Lease<RegionNode> repeat = new(patch, "repeat");
        Lease<ReadbackNode<float>> readback = new(patch, "readback");
        float[] data = new float[1];
        long before = 0;
        for (int frame = 0; frame < 300; frame++)
        {
            if (frame == 100) before = GC.GetAllocatedBytesForCurrentThread();
            data[0] = frame;
            RegionNode region = repeat.Evaluate();
            Signal uploaded = upload.Evaluate().Set(data, changed: true);
            using (region.Enter(RegionKind.Repeat, Argument.Of(knob.Evaluate().Set(2))))
                region.Yield("x", inner.Evaluate().As(add).Port("a", Argument.Of(region.Carry("x", uploaded))).Port("b", Argument.Of(frame + 0.5f)).Output());
            readback.Evaluate().Fetch(region.Output("x"));
            patch.EndFrame();
        }
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Equal(garbage, 0);
        Items(readback.Evaluate().Data.ToArray(), 298 + 2 * 298.5f);
    }
}
