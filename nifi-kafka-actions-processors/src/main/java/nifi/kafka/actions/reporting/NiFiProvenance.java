package nifi.kafka.actions.reporting;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import nifi.kafka.actions.api.Clock;
import nifi.kafka.actions.tracking.BlindSpot;
import nifi.kafka.actions.tracking.FlowQueue;
import nifi.kafka.actions.tracking.Provenance;
import nifi.kafka.actions.tracking.Step;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.provenance.ProvenanceEventRecord;
import org.apache.nifi.reporting.Bulletin;
import org.apache.nifi.reporting.BulletinRepository;
import org.apache.nifi.reporting.EventAccess;

/** What a reporting task can learn of the FlowFiles: provenance, and the signs that it is not whole. */
final class NiFiProvenance implements Provenance {
    private final EventAccess events;
    private final BulletinRepository bulletins;
    private final ComponentLog log;
    private final EventFetcher fetcher;
    private final Steps steps;
    private final CanvasWatch canvas;
    private final StatelessOverruns overruns;
    private long lastFailure = -1;

    NiFiProvenance(
            EventAccess events,
            BulletinRepository bulletins,
            ComponentLog log,
            Clock clock,
            Steps steps,
            StatelessOverruns overruns) {
        this.events = events;
        this.bulletins = bulletins;
        this.log = log;
        fetcher = new EventFetcher(events);
        canvas = new CanvasWatch(events, clock);
        this.steps = steps;
        this.overruns = overruns;
    }

    @Override
    public long maxId() {
        canvas.nextTurn();
        return Objects.requireNonNullElse(events.getProvenanceRepository().getMaxEventId(), -1L);
    }

    @Override
    public List<Step> read(long firstId, int maxEvents) {
        try {
            List<ProvenanceEventRecord> read = fetcher.fetch(firstId, maxEvents);
            canvas.nextTurn();
            return read.stream()
                    .map(event -> steps.of(event, flowFile -> overruns.see(event, flowFile, canvas)))
                    .toList();
        } catch (RuntimeException failure) {
            // A file that is being compressed fails a read now and then. If that lasts, it is reported as a gap.
            log.debug("Cannot read provenance from event {}", firstId, failure);
            return List.of();
        }
    }

    @Override
    public long now() {
        return System.currentTimeMillis();
    }

    /** NiFi commits a session although its provenance could not be written, and says so only in a bulletin. */
    @Override
    public boolean failedToWrite() {
        long before = lastFailure;
        for (Bulletin bulletin : bulletins.findBulletinsForController()) {
            if ("Provenance Repository".equals(bulletin.getCategory()) && "ERROR".equals(bulletin.getLevel())) {
                lastFailure = Math.max(lastFailure, bulletin.getId());
            }
        }
        return lastFailure > before;
    }

    @Override
    public Optional<BlindSpot> blindSpotBetween(String from, String to) {
        return canvas.forkBetween(from, to);
    }

    @Override
    public List<BlindSpot> blindSpots(long nextId) {
        List<BlindSpot> spots = new ArrayList<>(canvas.statelessForks());
        spots.addAll(overruns.takeBelow(nextId, canvas, message -> log.warn("{}", message)));
        return spots;
    }

    @Override
    public List<FlowQueue> queuesAfter(String component) {
        return canvas.queuesAfter(component);
    }

    @Override
    public boolean runsStateless(String processor) {
        canvas.nextTurn();
        return canvas.runsStateless(processor);
    }

    @Override
    public String nameOf(String component) {
        return canvas.nameOf(component);
    }
}
