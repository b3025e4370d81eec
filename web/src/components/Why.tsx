import "../style/why.css";

/** The sentences of an explanation, as they were given. The first is the weightiest. */
export function Why({ sentences }: { sentences: string[] }) {
  if (sentences.length === 0) return null;
  return (
    <ul class="why">
      {sentences.map((sentence) => (
        <li key={sentence}>{sentence}</li>
      ))}
    </ul>
  );
}
