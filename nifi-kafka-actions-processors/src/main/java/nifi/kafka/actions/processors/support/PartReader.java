package nifi.kafka.actions.processors.support;

import java.util.List;
import java.util.OptionalInt;
import nifi.kafka.actions.ledger.Part;
import nifi.kafka.actions.ledger.Receipt;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.jspecify.annotations.Nullable;

/** Tells from the attributes that NiFi's splitters, merges and record processors write how much a FlowFile stands for. */
public final class PartReader {
    private static final String FRAGMENT_ID = "fragment.identifier";
    private static final String FRAGMENT_INDEX = "fragment.index";
    private static final String FRAGMENT_COUNT = "fragment.count";
    private static final String MERGE_COUNT = "merge.count";

    /** Only on the originals of a merge. */
    private static final String MERGE_UUID = "merge.uuid";

    /** Only on what MergeContent makes. Unlike MergeRecord, it passes its inputs' record.count on as it is. */
    private static final String MERGE_CONTENT_REASON = "merge.reason";

    private static final String QUERY_ROUTE = "QueryRecord.Route";

    private static final Part QUERY_ORIGINAL =
            new Part.Nothing("This is the original of a QueryRecord, which finishes nothing: the query results do.");
    private static final Part SPLIT_ORIGINAL =
            new Part.Nothing("This is the original of a split, which finishes nothing: its fragments do.");
    private static final Part MERGE_ORIGINAL =
            new Part.Nothing("This is an original of a merge, which finishes nothing: the merged FlowFile does.");
    private static final Part SOME_FRAGMENTS = new Part.Nothing(
            "By merge.count and fragment.count, this FlowFile does not hold all fragments of its events,"
                    + " so it finishes nothing. Merge fragments with Defragment, and delete the fragment.* attributes"
                    + " before any further merge.");

    private PartReader() {}

    public static Part read(FlowFile flowFile, List<Receipt> receipts) {
        long records = 0;
        long bundle = 0;
        for (Receipt receipt : receipts) {
            records += receipt.records();
            bundle ^= receipt.serial();
        }
        return read(flowFile, receipts.size(), records, bundle);
    }

    /**
     * Reads the part of a FlowFile that stands for that many deliveries.
     *
     * @param records how many the deliveries were written with, together
     * @param bundle identifies the set of deliveries
     */
    public static Part read(FlowFile flowFile, int deliveries, long records, long bundle) {
        String identifier = flowFile.getAttribute(FRAGMENT_ID);
        String index = flowFile.getAttribute(FRAGMENT_INDEX);
        OptionalInt fragments = count(flowFile, FRAGMENT_COUNT);
        OptionalInt merged = count(flowFile, MERGE_COUNT);
        Part.Share share = share(flowFile, merged, records, bundle);

        if (flowFile.getAttribute(MERGE_UUID) != null) {
            return MERGE_ORIGINAL;
        }
        if ("original".equals(flowFile.getAttribute(QUERY_ROUTE))) {
            return QUERY_ORIGINAL;
        }
        if (identifier != null && index != null) {
            return new Part.Fragment(identifier, index.strip(), fragments, share);
        }
        if (fragments.orElse(0) > 0) {
            // A merge of one FlowFile keeps its index, so without one this was split after any merge.
            if (merged.orElse(1) == 1) {
                return SPLIT_ORIGINAL;
            }
            if (!holdsAll(fragments.getAsInt(), merged.getAsInt(), deliveries, identifier != null)) {
                return SOME_FRAGMENTS;
            }
        }
        return share == null || share.records() >= records ? Part.WHOLE : new Part.Subset(share);
    }

    private static boolean holdsAll(int fragments, int merged, int deliveries, boolean oneSplit) {
        if (oneSplit && deliveries > 1) {
            // Fewer inputs than deliveries: what was split was itself a merge, and has been put together again.
            return merged == fragments && merged < deliveries;
        }
        return merged == (long) fragments * deliveries;
    }

    private static Part.@Nullable Share share(FlowFile flowFile, OptionalInt merged, long total, long bundle) {
        OptionalInt count = count(flowFile, Attributes.RECORD_COUNT);
        if (count.isEmpty()) {
            return null;
        }
        // After MergeContent the count is that of each input, unless a record processor has counted since. Nothing
        // says which, but a query often picks a single record, and that must not pass for the whole bundle.
        boolean singleResult = count.getAsInt() == 1 && flowFile.getAttribute(QUERY_ROUTE) != null;
        long inputs = flowFile.getAttribute(MERGE_CONTENT_REASON) == null || singleResult ? 1 : merged.orElse(1);
        return new Part.Share(
                flowFile.getAttribute(CoreAttributes.UUID.key()),
                count.getAsInt(),
                count.getAsInt() * inputs,
                bundle,
                total);
    }

    private static OptionalInt count(FlowFile flowFile, String attribute) {
        String value = flowFile.getAttribute(attribute);
        return value == null
                ? OptionalInt.empty()
                : OptionalInt.of((int) Inputs.number("Attribute " + attribute, value, 0, Integer.MAX_VALUE));
    }
}
